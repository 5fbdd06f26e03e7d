// The kernels of the survey, the repairs and the judgement. Each is the rule of passes/ that the CPU runs
// too, with a thread for each item. harness/cuda/pass.cuh says what bounds them.
#include "harness/cuda/pass.cuh"
#include "variants/subtraction/passes/flaws.hpp"
#include "variants/subtraction/passes/hits.hpp"
#include "variants/subtraction/passes/kernel_noise.hpp"
#include "variants/subtraction/passes/limits.hpp"
#include "variants/subtraction/passes/noise_calibration.hpp"
#include "variants/subtraction/passes/photometry.hpp"
#include "variants/subtraction/passes/pixels.hpp"
#include "variants/subtraction/passes/repair.hpp"

using namespace reprise::subtraction;

REPRISE_PASS_ON_GPU(ReadPixel);
REPRISE_PASS_ON_GPU(WritePixel<float>);
REPRISE_PASS_ON_GPU(WritePixel<std::uint16_t>);
REPRISE_PASS_ON_GPU(ReadTriple);
REPRISE_PASS_ON_GPU(CutOut);
REPRISE_PASS_ON_GPU(Decode);
REPRISE_PASS_ON_GPU(Rescale);
REPRISE_PASS_ON_GPU(TakeUserMask);

REPRISE_PASS_ON_GPU(LevelOfCell);
REPRISE_PASS_ON_GPU(ReadSurroundedPixel);
REPRISE_PASS_ON_GPU(ReadPixelStep);
REPRISE_PASS_ON_GPU(CountRuns);
REPRISE_PASS_ON_GPU(ListRuns);
REPRISE_PASS_ON_GPU(MaskAsPadding);
REPRISE_PASS_ON_GPU(BrightestInStars);
REPRISE_PASS_ON_GPU(TallyBrightness);
REPRISE_PASS_ON_GPU(BrightestOfRow);
REPRISE_PASS_ON_GPU(LightNearby);
REPRISE_PASS_ON_GPU(MeasureRoughness);
REPRISE_PASS_ON_GPU(NoiseFromLight);
REPRISE_PASS_ON_GPU(NoiseFromWeights);

REPRISE_PASS_ON_GPU(IsBrightAnd<IsPeak>);
REPRISE_PASS_ON_GPU(FirstStars);
REPRISE_PASS_ON_GPU(SkyForBadPixels);
REPRISE_PASS_ON_GPU(Blur);
REPRISE_PASS_ON_GPU(SquaredCoreWidths);
REPRISE_PASS_ON_GPU(MeasureFlux);
REPRISE_PASS_ON_GPU(InspectBox);
REPRISE_PASS_ON_GPU(CountBadInRow);

REPRISE_PASS_ON_GPU(FilterContrast);
REPRISE_PASS_ON_GPU(IsBrightAnd<IsHit>);
REPRISE_PASS_ON_GPU(ContinuesHit<IsHit>);
REPRISE_PASS_ON_GPU(NeedsRepair);
REPRISE_PASS_ON_GPU(PlanRepair);
REPRISE_PASS_ON_GPU(FillHole);
REPRISE_PASS_ON_GPU(MakeRepair);
REPRISE_PASS_ON_GPU(MakeUnusable);

REPRISE_PASS_ON_GPU(MeasureResidual);
REPRISE_PASS_ON_GPU(MarkSource);
REPRISE_PASS_ON_GPU(SmoothNoise);
REPRISE_PASS_ON_GPU(VarianceRatioOfPatch);
REPRISE_PASS_ON_GPU(CorrectNoise);
REPRISE_PASS_ON_GPU(ReadDifferenceOnSky);
REPRISE_PASS_ON_GPU(IsBrightAnd<IsTop>);
REPRISE_PASS_ON_GPU(MeasureRings);
REPRISE_PASS_ON_GPU(RaiseNoiseOfRow);
REPRISE_PASS_ON_GPU(StandsOutInDifference);
REPRISE_PASS_ON_GPU(MisfitOfStar);
REPRISE_PASS_ON_GPU(CouldBeHitIn);
REPRISE_PASS_ON_GPU(IsHitInDifference);
REPRISE_PASS_ON_GPU(ContinuesHit<IsHitInDifference>);
