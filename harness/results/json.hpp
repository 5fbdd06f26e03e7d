// The whole JSON library, for the few files that build or inspect JSON values.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "harness/results/json_fwd.hpp"

namespace reprise {

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace reprise
