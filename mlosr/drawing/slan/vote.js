// SLAN's vote (slan/vote.py) at any τ of the slider, from the numbers of `vote_data` in experiment/slan.py.
import {chanceScores, flagScores, rankingScores} from "../scores.js";
import {unpack} from "../svg.js";

export class Vote {
    constructor(data) {
        Object.assign(this, data);
        this.residuals = unpack(data.residuals);
        this.thresholds = unpack(data.thresholds);
    }

    rhoAt(tau) {
        const start = this.taus.indexOf(this.nearestTau(one => Math.abs(one - tau))) * this.labels.length;
        return this.thresholds.subarray(start, start + this.labels.length);
    }

    // The τ that puts a label's threshold nearest to this one.
    tauFor(k, rho) {
        return this.nearestTau((_, stop) => Math.abs(Math.log(this.thresholds[stop * this.labels.length + k] / rho)));
    }

    nearestTau(gapOf) {
        const gaps = this.taus.map(gapOf);
        return this.taus[gaps.indexOf(Math.min(...gaps))];
    }

    // The values of the known and of the unknown test rows, each sorted.
    byRole(valueOfRow) {
        const rows = [...this.isUnknown.keys()];
        const sorted = wanted =>
            Float64Array.from(
                rows.filter(row => this.isUnknown[row] === wanted),
                valueOfRow,
            ).sort();
        return {known: sorted(0), unknown: sorted(1)};
    }

    residualsOf(k) {
        const tested = this.byRole(row => this.residuals[row * this.labels.length + k]);
        return {training: unpack(this.training[k]).sort(), ...tested};
    }

    at(tau) {
        if (this.last?.tau !== tau) this.last = {tau, ...this.count(this.rhoAt(tau))};
        return this.last;
    }

    count(rho) {
        const voters = [...rho.keys()].filter(k => !Number.isNaN(rho[k])),
            needed = Math.ceil(voters.length / 2);
        const votes = new Int32Array(this.isUnknown.length),
            ratios = new Float64Array(voters.length);
        const deciding = Float64Array.from(votes, (_, row) => {
            for (let place = 0; place < voters.length; place++) {
                const k = voters[place],
                    residual = this.residuals[row * rho.length + k];
                ratios[place] = residual / rho[k];
                if (residual > rho[k]) votes[row]++;
            }
            return ratios.sort()[voters.length - needed];
        });
        const scores = {
            ...rankingScores(this.isUnknown, deciding),
            ...flagScores(this.isUnknown, row => deciding[row] > 1),
        };
        return {rho, voters, needed, votes, deciding, scores, chance: chanceScores(this.isUnknown, scores.flagged)};
    }
}
