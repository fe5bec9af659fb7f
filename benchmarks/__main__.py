"""Prints the table of docs/performance.md. Run as `make bench`, or `python -m benchmarks [PART ...]`.

One measurement of a part can be named by its function, as in `libraries.map_layout`.
"""

import sys

from benchmarks import (
    batch_speed,
    classroom,
    large_data,
    libraries,
    lsmm_speed,
    many_labels,
    scans,
    slan_speed,
    sliders,
    waits,
)

PARTS = {
    "baselines": [slan_speed.against_baseline, lsmm_speed.against_baseline],
    "waits": [waits.frame_rates, waits.on_built_in_sets, waits.on_arts, waits.playground, waits.start_up],
    "ahead": [waits.looking_ahead],
    "class": [classroom.sixty_visitors, classroom.beside_a_heavy_job],
    "cancelling": [large_data.cancelling],
    "large": [large_data.growth],
    "approximations": [
        slan_speed.accuracy_of_approximations,
        lsmm_speed.accuracy_of_approximations,
        batch_speed.accuracy_of_approximations,
    ],
    "labels": [
        many_labels.slan,
        many_labels.search,
        many_labels.sweep,
        many_labels.lsmm,
        many_labels.arts,
        many_labels.goemotions,
    ],
    "scans": [scans.many_tags, scans.long_texts, scans.workbook, scans.dated],
    "sliders": [sliders.beta, sliders.mu0, sliders.lambda1],
    "libraries": [libraries.optimiser, libraries.support_vector_machine, libraries.map_layout],
}

choices = dict(PARTS)
for part, measures in PARTS.items():
    for measure in measures:
        choices.setdefault(f"{part}.{measure.__name__}", []).append(measure)
if unknown := set(sys.argv[1:]) - set(choices):
    sys.exit(f"There is no part called {unknown.pop()}. Use any of: {', '.join(choices)}.")
print("| What | Goal | Measured |\n|---|---|---|")
for choice in sys.argv[1:] or PARTS:
    for measure in choices[choice]:
        for row in measure():
            print(f"| {row['What']} | {row['Goal']} | {row['Measured']} |", flush=True)
