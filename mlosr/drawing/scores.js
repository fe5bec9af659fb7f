// The detection metrics of metrics.py and scoring.py. A test holds them equal.

export const mean = (count, total) => (total ? count / total : NaN);

// The metrics that need no threshold, and the ROC curve. Rows that tie are passed in one step.
export function rankingScores(isUnknown, scores) {
    const sorted = wanted => scores.filter((_, row) => !!isUnknown[row] === wanted).sort();
    const [unknown, known] = [sorted(true), sorted(false)];
    const [P, N] = [unknown.length, known.length];
    if (!P || !N) return {auroc: NaN, aupr: NaN, fpr_at_95_tpr: NaN, curve: []};
    let [caught, alarms, area, precisions, fpr] = [0, 0, 0, 0, null];
    const curve = [[0, 0]];
    while (caught < P || alarms < N) {
        const [caughtBefore, alarmsBefore] = [caught, alarms];
        const score = Math.max(unknown[P - 1 - caught] ?? -Infinity, known[N - 1 - alarms] ?? -Infinity);
        while (unknown[P - 1 - caught] === score) caught++;
        while (known[N - 1 - alarms] === score) alarms++;
        area += (alarms - alarmsBefore) * (caught + caughtBefore);
        precisions += ((caught - caughtBefore) * caught) / (caught + alarms);
        if (caught >= P - Math.floor(P / 20)) fpr ??= alarms / N;
        curve.push([alarms / N, caught / P]);
    }
    return {auroc: area / (2 * P * N), aupr: precisions / P, fpr_at_95_tpr: fpr, curve};
}

export function flagScores(isUnknown, isFlagged) {
    let [passed, alarms, missed, caught] = [0, 0, 0, 0];
    isUnknown.forEach((unknown, row) => {
        if (unknown) isFlagged(row) ? caught++ : missed++;
        else isFlagged(row) ? alarms++ : passed++;
    });
    return {
        detection_rate: mean(caught, caught + missed),
        false_alarm_rate: mean(alarms, alarms + passed),
        f_unknown: mean(2 * caught, 2 * caught + missed + alarms),
        f_known: mean(2 * passed, 2 * passed + missed + alarms),
        flagged: (caught + alarms) / isUnknown.length,
    };
}

// The expected scores of flagging that share of the rows at random.
export function chanceScores(isUnknown, flagged) {
    const share = isUnknown.filter(Boolean).length / isUnknown.length;
    const harmonicMean = (precision, recall) => mean(2 * precision * recall, precision + recall);
    const expected = {
        auroc: 0.5,
        aupr: share,
        fpr_at_95_tpr: 0.95,
        detection_rate: flagged,
        false_alarm_rate: flagged,
        f_unknown: harmonicMean(share, flagged),
        f_known: harmonicMean(1 - share, 1 - flagged),
    };
    const never = {
        ...rankingScores(isUnknown, new Float64Array(isUnknown.length)),
        ...flagScores(isUnknown, () => false),
    };
    return Object.fromEntries(
        Object.entries(expected).map(([name, value]) => [name, Number.isNaN(never[name]) ? NaN : value]),
    );
}
