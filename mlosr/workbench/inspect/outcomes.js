// The cells of the confusion table. A row is flagged once the slider has reached its `flaggedFrom`.
import {read} from "../../drawing/shared.js";

// The map draws them in this order, the flagged rows on top.
export const CELLS = {
    passed: {name: "passed", role: "known", isFlagged: false},
    missed: {name: "missed", role: "unknown", isFlagged: false},
    false_alarm: {name: "false alarm", plural: "false alarms", role: "known", isFlagged: true},
    caught: {name: "caught", role: "unknown", isFlagged: true},
};

export function cellOf(isUnknown, isFlagged) {
    if (isUnknown) return isFlagged ? "caught" : "missed";
    return isFlagged ? "false_alarm" : "passed";
}

export const levelOf = data => read(data.slider) ?? data.level;
