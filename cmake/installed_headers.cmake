# The headers that are installed beside include/reprise/: those that the manual and the examples name, and all that
# those include. The test Build.InstalledHeadersAreComplete holds the list to that.
set(REPRISE_INSTALLED_HEADERS
  # For a simulation that analyses its own field.
  datasets/volume.hpp support/host_array.hpp support/host_device.hpp variants/minkowski/device_analysis.hpp
  variants/minkowski/model/cells.hpp variants/minkowski/model/field.hpp variants/minkowski/model/functionals.hpp

  # For a variant or a workload of one's own.
  datasets/formats/fits.hpp datasets/formats/npy.hpp datasets/formats/observation_file.hpp
  datasets/formats/photograph.hpp datasets/formats/stored_type.hpp datasets/formats/volume_file.hpp
  datasets/formats/voxel_size.hpp datasets/image.hpp datasets/observation.hpp
  datasets/random.hpp harness/checks.hpp harness/cuda/error.hpp harness/cuda/graph.hpp harness/cuda/launch.cuh
  harness/cuda/memory.hpp harness/cuda/stream.hpp harness/device/cuda_build.hpp harness/device/solver.hpp
  harness/device/stages.hpp harness/device/timeline.hpp harness/digest.hpp harness/fixture.hpp harness/ladder.hpp
  harness/program_files.hpp harness/registry.hpp harness/results/values.hpp harness/split.hpp harness/variant.hpp harness/workload.hpp
  harness/workload_info.hpp support/activity.hpp support/file_descriptor.hpp support/files.hpp support/metrics.hpp
  harness/device/gpu_queue.hpp harness/device/pass.hpp harness/device/workspace.hpp
  support/parameters.hpp support/prefetch.hpp support/scratch.hpp support/staged_file.hpp

  # For a variant of a built-in workload.
  datasets/generators/dead_leaves.hpp datasets/generators/pulsar_signal.hpp datasets/generators/reaction.hpp
  variants/minkowski/analysis/workload.hpp variants/minkowski/common/checks.hpp
  variants/minkowski/diffusion/workload.hpp variants/minkowski/model/job.hpp variants/minkowski/model/moments.hpp
  variants/pcasift/common/picture.hpp variants/pcasift/difference/on_gpu.hpp variants/pcasift/difference/workload.hpp
  variants/pcasift/gradient/on_gpu.hpp variants/pcasift/gradient/workload.hpp variants/pcasift/launch/workload.hpp
  variants/pcasift/model/extrema.hpp variants/pcasift/model/feature.hpp variants/pcasift/model/job.hpp
  variants/pcasift/model/patch.hpp variants/pcasift/model/projection.hpp variants/pcasift/model/scale_space.hpp
  variants/pcasift/sift/workload.hpp variants/pulsar/model/detection.hpp variants/pulsar/model/dispersion.hpp
  variants/pulsar/model/channel_statistics.hpp variants/pulsar/model/cleaning.hpp variants/pulsar/model/repairs.hpp
  variants/pulsar/model/levels.hpp variants/pulsar/model/search_job.hpp variants/pulsar/model/search_plan.hpp
  variants/pulsar/model/sinks.hpp variants/pulsar/model/sum_job.hpp variants/pulsar/model/sums.hpp
  variants/pulsar/model/templates.hpp variants/pulsar/search/workload.hpp variants/pulsar/sum/problem.hpp
  variants/pulsar/sum/workload.hpp variants/pulsar/sum_2d/workload.hpp variants/subtraction/alard/workload.hpp
  variants/subtraction/convolution/plain.hpp variants/subtraction/convolution/workload.hpp
  variants/subtraction/cpu/plain_steps.hpp variants/subtraction/cpu/steps.hpp variants/subtraction/model/basis.hpp
  variants/subtraction/model/clipping.hpp variants/subtraction/model/geometry.hpp variants/subtraction/model/job.hpp
  variants/subtraction/model/options.hpp variants/subtraction/model/pair.hpp variants/subtraction/model/pixels.hpp
  variants/subtraction/model/flaw_map.hpp variants/subtraction/model/image_view.hpp
  variants/subtraction/model/shared_image.hpp
  variants/subtraction/model/decoding.hpp
  variants/subtraction/model/search_rules.hpp variants/subtraction/model/substamp.hpp)
