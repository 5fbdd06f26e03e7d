// Measures one voxel, and catches an error by its public type.
#include <cmath>
#include <reprise/minkowski.hpp>

int main() {
  reprise::VolumeAnalyser analyser(20, 20, 20);
  analyser.voxels()[4210] = 1;
  if (analyser.run(0.5).volume != 1) return 1;
  try {
    analyser.run(NAN);
  } catch (const reprise::InputError&) {
    return 0;
  }
  return 1;
}
