// Narrow-band interference: the channels, and the stretches of a channel, that are unlike their neighbours.
#pragma once

#include <vector>

#include "variants/pulsar/model/cleaning.hpp"

namespace reprise::pulsar {

struct ChannelVerdict {
  bool is_bad = false;
  std::vector<Bins> bad_stretches;  ///< In order, and in samples.
};

std::vector<ChannelVerdict> judge_channels(const ChannelSurvey& survey);

}  // namespace reprise::pulsar
