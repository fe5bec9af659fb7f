// The verdict on a detector at a threshold, as `detection` in verdicts.py words it.
import {fixed, percent} from "../drawing/formats.js";
import {filled} from "../drawing/sentence.js";

// `qualities` are the words for an AUROC, each after the least that earns it.
export function verdict({template, qualities}, scores) {
    const auroc = fixed(scores.auroc, 2);
    return filled(template, {
        caught: percent(scores.detection_rate),
        alarms: percent(scores.false_alarm_rate),
        quality: qualities.find(([least]) => auroc >= least)?.[1],
        auroc,
    });
}
