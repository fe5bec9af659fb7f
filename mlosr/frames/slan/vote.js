// SLAN's vote (slan/vote.py) at any τ of the slider, from `vote_data` in __init__.py.
import {chanceScores, flagScores, rankingScores} from "../../drawing/scores.js";
import {unpack} from "../../drawing/svg.js";
import {verdict} from "../verdicts.js";

export class Vote {
    constructor(data, shared) {
        Object.assign(this, data, shared);
        this.residuals = unpack(data.residuals);
        this.thresholds = unpack(data.thresholds);
    }

    rhoAt(tau) {
        const start = this.taus.indexOf(this.nearestTau(one => Math.abs(one - tau))) * this.labels.length;
        return [...this.thresholds.subarray(start, start + this.labels.length)];
    }

    // The τ that puts a label's threshold nearest to this one.
    tauFor(k, rho) {
        return this.nearestTau((_, stop) => Math.abs(Math.log(this.thresholds[stop * this.labels.length + k] / rho)));
    }

    nearestTau(gapOf) {
        const gaps = this.taus.map(gapOf);
        return this.taus[gaps.indexOf(Math.min(...gaps))];
    }

    residualsOf(position) {
        return [...this.residuals.subarray(position * this.labels.length, (position + 1) * this.labels.length)];
    }

    // The parts of `frame_of` that τ changes.
    at(tau) {
        const rho = this.rhoAt(tau),
            voters = [...rho.keys()].filter(k => !Number.isNaN(rho[k])),
            needed = Math.ceil(voters.length / 2);
        const zeros = length => ({known: Array(length).fill(0), unknown: Array(length).fill(0)});
        const [above, votes] = [zeros(rho.length), zeros(voters.length + 1)],
            ratios = new Float64Array(voters.length);
        const deciding = Float64Array.from(this.isUnknown, (isUnknown, row) => {
            const role = isUnknown ? "unknown" : "known";
            let count = 0;
            for (let place = 0; place < voters.length; place++) {
                const k = voters[place],
                    residual = this.residuals[row * rho.length + k];
                ratios[place] = residual / rho[k];
                if (residual > rho[k]) {
                    count++;
                    above[role][k]++;
                }
            }
            votes[role][count]++;
            return ratios.sort()[voters.length - needed];
        });
        const {curve, ...ranking} = rankingScores(this.isUnknown, deciding);
        const {flagged, ...flags} = flagScores(this.isUnknown, row => deciding[row] > 1);
        const scores = {...ranking, ...flags};
        return {
            answer: verdict(this, scores) + (flagged ? "" : this.ifNoneFlagged),
            headline: scores.auroc,
            scores,
            chance: chanceScores(this.isUnknown, flagged),
            curve,
            rho,
            above,
            votes,
            flagged: this.photographs.map(({position}) => +(deciding[position] > 1)),
        };
    }
}
