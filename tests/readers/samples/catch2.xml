<?xml version="1.0" encoding="UTF-8"?>
<Catch2TestRun name="cb" rng-seed="612771872" xml-format-version="3" catch2-version="3.16.0">
  <TestCase name="vector" filename="c.cpp" line="6">
    <BenchmarkResults name="push" samples="5" resamples="100" iterations="4188" clockResolution="28.0711" estimatedDuration="125640">
      <!-- All values in nano seconds -->
      <mean value="7.52436" lowerBound="7.51719" upperBound="7.53104" ci="0.95"/>
      <standardDeviation value="0.00807619" lowerBound="0.00509889" upperBound="0.0105279" ci="0.95"/>
      <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <BenchmarkResults name="sort a long list of shuffled numbers with the usual comparator" samples="5" resamples="100" iterations="3815" clockResolution="28.0711" estimatedDuration="133525">
      <!-- All values in nano seconds -->
      <mean value="6.80928" lowerBound="6.78574" upperBound="6.8302" ci="0.95"/>
      <standardDeviation value="0.025792" lowerBound="0.00886054" upperBound="0.0345433" ci="0.95"/>
      <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <BenchmarkResults name="an_extremely_long_name_without_any_space_in_it_at_all_really" samples="5" resamples="100" iterations="3868" clockResolution="28.0711" estimatedDuration="135380">
      <!-- All values in nano seconds -->
      <mean value="6.87446" lowerBound="6.69835" upperBound="6.97554" ci="0.95"/>
      <standardDeviation value="0.184635" lowerBound="0.053407" upperBound="0.250915" ci="0.95"/>
      <outliers variance="0.16" lowMild="1" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <BenchmarkResults name="std::unordered_map&lt;std::string, std::vector&lt;int>>::insert/size=1000" samples="5" resamples="100" iterations="3597" clockResolution="28.0711" estimatedDuration="125895">
      <!-- All values in nano seconds -->
      <mean value="6.15624" lowerBound="5.96075" upperBound="6.6045" ci="0.95"/>
      <standardDeviation value="0.317868" lowerBound="0.127592" upperBound="0.443354" ci="0.95"/>
      <outliers variance="0.16" lowMild="0" lowSevere="1" highMild="0" highSevere="1"/>
    </BenchmarkResults>
    <BenchmarkResults name="lookup of all the keys in the table (cold cache), 10 - 20 items" samples="5" resamples="100" iterations="3701" clockResolution="28.0711" estimatedDuration="129535">
      <!-- All values in nano seconds -->
      <mean value="7.26106" lowerBound="7.13434" upperBound="7.45653" ci="0.95"/>
      <standardDeviation value="0.158712" lowerBound="0.102307" upperBound="0.187531" ci="0.95"/>
      <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <BenchmarkResults name="chatty" samples="5" resamples="100" iterations="3635" clockResolution="28.0711" estimatedDuration="127225">
      <!-- All values in nano seconds -->
      <mean value="9.36446" lowerBound="9.3458" upperBound="9.38085" ci="0.95"/>
      <standardDeviation value="0.0203862" lowerBound="0.0141778" upperBound="0.0274886" ci="0.95"/>
      <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <OverallResult success="true" skips="0">
      <StdOut>
loading
loaded
      </StdOut>
    </OverallResult>
  </TestCase>
  <TestCase name="deque" filename="c.cpp" line="14">
    <Section name="front" filename="c.cpp" line="14">
      <BenchmarkResults name="push" samples="5" resamples="100" iterations="3498" clockResolution="28.0711" estimatedDuration="139920">
        <!-- All values in nano seconds -->
        <mean value="7.12401" lowerBound="7.01286" upperBound="7.36181" ci="0.95"/>
        <standardDeviation value="0.156414" lowerBound="0.0634649" upperBound="0.195168" ci="0.95"/>
        <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
      </BenchmarkResults>
      <OverallResults successes="0" failures="0" expectedFailures="0" skipped="false"/>
    </Section>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <OverallResults successes="0" failures="0" expectedFailures="0" skips="0"/>
  <OverallResultsCases successes="2" failures="0" expectedFailures="0" skips="0"/>
</Catch2TestRun>
