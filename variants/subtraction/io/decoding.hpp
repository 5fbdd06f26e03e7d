#pragma once

#include "variants/subtraction/model/decoding.hpp"
