// What SLAN says of a row at a place, looked up in the survey of the whole plane.
import {range, unpack} from "../../../drawing/svg.js";

export function answers({size, rows, rebuilding, ballots}) {
    const position = ([x, y]) => x * size + y;
    const residuals = ballots && unpack(ballots.residuals);
    return {
        // The rows that rebuild it, heaviest first, or nothing if there is no answer to show.
        parts(place) {
            if (!rebuilding) return null;
            return range(rebuilding.starts[position(place)], rebuilding.starts[position(place) + 1])
                .map(entry => ({row: rows[rebuilding.rows[entry]], weight: rebuilding.weights[entry]}))
                .sort((one, other) => other.weight - one.weight);
        },
        // A function from a place to its vote, or likewise nothing.
        voteAt(tau) {
            if (!ballots) return null;
            const {labels, needed, taus, thresholds} = ballots,
                rhos = thresholds.at(taus.indexOf(tau));
            return place => {
                const voters = labels.map((label, k) => ({
                    label,
                    residual: residuals[position(place) * labels.length + k],
                    rho: rhos[k],
                }));
                const ratios = voters.map(({residual, rho}) => residual / rho).sort((a, b) => b - a);
                return {voters, needed, score: ratios[needed - 1], isFlagged: ratios[needed - 1] > 1};
            };
        },
    };
}
