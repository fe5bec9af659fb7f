// SLAN's pictures at the slider's live τ: one label's residuals, all labels', the votes, the score or the ROC curve.
import {countBins, histogram, largeHistogram, listen, logBins, sharesBeside} from "../histogram.js";
import {drawRoc} from "../roc.js";
import {read, watch} from "../shared.js";
import {bold, picture, range, shortened, text} from "../svg.js";

const PANEL = {width: 230, height: 165};
const VIEWS = {label: oneLabel, labels: allLabels, vote: votes, score};

export default function ({root, data, send}) {
    let brush = data.brush;
    root.classList.toggle("tall", !data.height);
    root.style.height = data.height ?? null;
    const draw = () => {
        const vote = read("vote");
        // The run's numbers and this picture's arrive one after the other.
        if (!vote || data.labels.some(k => k >= vote.labels.length)) return;
        const now = vote.at(data.setting && read(data.setting) != null ? read(data.setting) : vote.tau);
        if (data.view === "roc") return drawRoc(root, [{colour: "var(--accent)", ...now.scores}]);
        root.style.minHeight = data.view === "labels" ? `${(grid(root, data).nRows * PANEL.height) / 15}rem` : null;
        const canvas = picture(root, data.description),
            panels = [];
        const panel = (id, more) => panels[panels.push({id, brush: brush?.id === id && brush.range, ...more}) - 1];
        canvas.show(VIEWS[data.view]({root, canvas, vote, now, data, panel}));
        listen(
            root,
            canvas,
            panels,
            data.setting,
            data.canBrush &&
                (({id}, range, isDone) => {
                    brush = {id, range};
                    if (isDone) send("brushed", brush);
                    draw();
                }),
        );
    };
    watch(root, ["vote", data.setting], draw);
}

// A label's bins do not depend on τ, so they are kept.
function residualPanel({vote, now, data, panel}, k, nBins) {
    const votes = now.voters.includes(k),
        key = `${k} ${nBins}`;
    vote.bins ??= {};
    vote.bins[key] ??= logBins(vote.residualsOf(k), nBins, votes ? [vote.rhoAt(0.8)[k]] : []);
    return panel(k, {
        bins: vote.bins[key],
        threshold: votes ? now.rho[k] : null,
        valueAt: votes && data.setting && (rho => vote.tauFor(k, rho)),
    });
}

function oneLabel(context) {
    const [k] = context.data.labels,
        panel = residualPanel(context, k, 48);
    panel.x = {title: `Residual rₖ for ${shortened(context.vote.labels[k], 40)} (log scale)`};
    return largeHistogram(context.canvas, panel, "votes", `ρₖ = ${panel.threshold?.toPrecision(3)}`);
}

function grid(root, {labels}) {
    const room = (root.clientWidth * 15) / parseFloat(getComputedStyle(root).fontSize);
    const nColumns = Math.max(1, Math.min(Math.floor(room / PANEL.width), Math.ceil(Math.sqrt(labels.length))));
    return {nColumns, nRows: Math.ceil(labels.length / nColumns)};
}

function allLabels(context) {
    const {root, canvas, vote, data} = context,
        {nColumns, nRows} = grid(root, data);
    const [width, height] = [(canvas.width - 16) / nColumns, (canvas.height - 20) / nRows];
    return data.labels.map((k, place) => {
        const [left, top] = [22 + width * (place % nColumns), height * Math.floor(place / nColumns)];
        const panel = residualPanel(context, k, 24),
            middle = left + width / 2 - 8;
        panel.box = {left, right: left + width - 16, top: top + 42, bottom: top + height - 22};
        panel.x = {title: place + nColumns >= data.labels.length && "Residual rₖ (log scale)"};
        panel.y = {title: place % nColumns === 0 && "Share", isBare: true};
        const tested = panel.bins.groups.filter(group => group.role !== "training");
        return [
            histogram(panel),
            text(middle, top + 18, "middle", bold(null, shortened(vote.labels[k], 26))),
            text(middle, top + 35, "middle", "above ρₖ: ", sharesBeside(tested, panel.threshold, true, false)),
        ];
    });
}

function votes({canvas, vote, now, panel}) {
    const highest = now.voters.length,
        every = Math.ceil((30 * highest) / canvas.width);
    return largeHistogram(
        canvas,
        panel("votes", {
            bins: countBins(
                vote.byRole(row => now.votes[row]),
                highest,
            ),
            threshold: now.needed - 0.5,
            x: {title: "Labels that vote unknown", ticks: range(0, highest + 1).filter(count => count % every === 0)},
        }),
        "called",
        `${now.needed} needed`,
    );
}

function score({canvas, vote, now, panel}) {
    return largeHistogram(
        canvas,
        panel("score", {
            bins: logBins(
                vote.byRole(row => now.deciding[row]),
                48,
                [1],
            ),
            threshold: 1,
            x: {title: "SLAN's score (log scale)"},
        }),
        "called",
        "threshold",
    );
}
