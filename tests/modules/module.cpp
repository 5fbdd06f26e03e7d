#include <reprise/minkowski.hpp>

// The volume of one voxel.
double MODULE_FUNCTION() {
  reprise::VolumeAnalyser analyser(20, 20, 20);
  analyser.voxels()[4210] = 1;
  return analyser.run(0.5).volume;
}
