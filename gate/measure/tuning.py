"""The tuned numbers of measuring, each with its reason. docs/lockstep.md shows where they enter."""

from gate.model.rounds import Doubt

SLICE_SECONDS = 0.002
"""A timing may hold one pause more or less than its share, which is 0.4% of half a second. A switch takes 0.1 ms."""
SLICE_SECONDS_PER_THREAD = 0.0001
"""Every thread is looked at and woken for each slice, so a side with many threads gets longer slices."""
LONG_SLICE_SECONDS = 0.03
"""For a median, which jumps when about half of its samples hold a pause. In these slices, few short samples do."""
SAMPLES_IN_LONG_SLICE = 4
"""A sample is short if this many fit into a long slice."""
LEAST_LONG_SLICES = 8
"""A case that lasts fewer long slices gets none, since one more or less would decide a mean."""
JUMP = 0.15
"""A larger log ratio in short slices may be the jump of a median. If it is a real change, long slices show it too."""
LONGEST_TURN_SECONDS = 0.03
"""With longer calls, time slices bring the two sides closer together than waiting between calls does."""
LEAST_SLICED_SECONDS = 0.3
"""A command that is quicker than this is mostly start-up, and whole runs of it cost little."""
LEAST_SLICED_CASE_SECONDS = 0.04
"""In a shorter case, one slice more or less is as much noise as whole runs have."""
LEAST_BUSY_SHARE = 0.3
"""A plain run that uses a processor for less of its time mostly waits. A loaded machine still gives it more."""
MOST_IDLE_SHARE = 0.08
"""A side that has nothing to run in more of its slices waits for something, which slices count at half its length."""
MOST_IDLE_DIFFERENCE = 0.03
"""Where only one side waits, a smaller share is enough to mislead: start-up may be most of a narrowed run."""
LONGEST_STALL_SECONDS = 0.1
"""A shorter wait may be an accident of the disk or the machine, and must show in two rounds."""
MOST_WORK_WHILE_WAITING = 0.4
"""Above this share of a core, a waiting side's threads disturb the other side. A garbage collector uses less."""
CHEAP_RUN_SECONDS = 1.5
"""A plain run of the base is always worth this much, since it gives a time that the comment can quote."""
AGREEMENT = (0.04, 0.25)
"""The least and the most by which narrowed rounds may differ from whole ones, as a log ratio."""
AGREEMENT_DEVIATIONS = (4.0, 2.0)
"""Between these two, that margin is so many times the suite's noise, or the noise of the narrowed rounds themselves."""
FEWEST_CASES_FOR_NOISE = 4
"""With fewer, one changed case would set the suite's noise."""
LARGEST_LAYOUT_EFFECT = 0.75
"""A larger slowdown is not laid on code layout. A small C loop has read 60% slower at the base's addresses."""
CONFIRMING = (2, 0.6)
"""Aligned builds confirm a slowdown if this many rounds show this share of it."""
PLAIN_RUNS = {Doubt.SLIGHT: 2.9, Doubt.NEAR: 4.5, Doubt.BLOCKED: 4.5, Doubt.SUSPECT: 7.0, Doubt.LARGE: 7.0}
"""The default time, in plain runs. Most goes where one more round could still change the verdict."""
LEAST_ROUNDS = {Doubt.SLIGHT: 1, Doubt.NEAR: 2, Doubt.BLOCKED: 2, Doubt.SUSPECT: 4, Doubt.LARGE: 12}
"""By default, a case gets this many rounds however long that takes."""
SHARE_FOR_SLIGHT_DOUBTS = 0.6
"""The rest of --max-time is kept for the cases that look slower."""
LEAST_SECONDS = 10.0
"""The least default time, for a harness whose plain run is mostly start-up."""
MOST_ROUNDS = 100
"""What is left after so many is a steady difference, which more rounds do not change."""
PLAIN_MISFIT = (0.45, 0.3)
"""Log ratios: slices that differ from the first plain runs by more are checked, and fail if two plain rounds do too."""
