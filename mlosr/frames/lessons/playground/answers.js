// SLAN's outputs for a row at a place, looked up in those precomputed for the whole plane.
import {range, unpack} from "../../../drawing/svg.js";

export function answers({size, rows, reconstruction, votes}) {
    const position = ([x, y]) => x * size + y;
    const residuals = votes && unpack(votes.residuals);
    return {
        // The rows that rebuild it, heaviest first, or nothing if there is no answer to show.
        parts(place) {
            if (!reconstruction) return null;
            return range(reconstruction.starts[position(place)], reconstruction.starts[position(place) + 1])
                .map(entry => ({row: rows[reconstruction.rows[entry]], weight: reconstruction.weights[entry]}))
                .sort((one, other) => other.weight - one.weight);
        },
        // A function from a place to its vote, or null while the answer is hidden.
        voteAt(tau) {
            if (!votes) return null;
            const {labels, needed, taus, thresholds} = votes,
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
