// SLAN's pictures of the frame shown: one label's residuals, all labels', the votes or the ROC curve.
import {listen} from "../../drawing/brush.js";
import {
    countBins,
    histogram,
    keyOf,
    largeHistogram,
    logAxis,
    logBins,
    sharesAbove,
    suits,
    tallest,
} from "../../drawing/histogram.js";
import {drawRoc} from "../../drawing/roc.js";
import {read} from "../../drawing/shared.js";
import {bold, picture, range, shortened, sum, text} from "../../drawing/svg.js";
import {follow} from "../store.js";

const PANEL = {width: 230, height: 165};
const VIEWS = {label: oneLabel, labels: allLabels, vote: votes};

export default function ({root, data, send}) {
    let brush = data.brush;
    root.classList.toggle("tall", !data.height);
    root.style.height = data.height ?? null;
    const draw = (frame, frames) => {
        // The frames and this picture's data arrive one after the other.
        if (data.labels.some(k => !frame.histograms[k])) return;
        const {earlier, tau} = frames.data;
        if (data.view === "roc") return roc(root, frame, earlier);
        root.style.minHeight =
            data.view === "labels" ? `${(grid(root, data).nRows * PANEL.height + 30) / 15}rem` : null;
        const canvas = picture(root, data.description),
            panels = [];
        const panel = (id, more) => panels[panels.push({id, brush: brush?.id === id && brush.range, ...more}) - 1];
        canvas.show(VIEWS[data.view]({root, canvas, frame, frames, earlier, data, panel}));
        const onBrush = ({id}, range, isDone) => {
            brush = {id, range};
            if (isDone) send("brushed", brush);
            draw(frame, frames);
        };
        listen(root, canvas, panels, tau, data.canBrush && onBrush);
    };
    follow(root, "slan", draw);
}

function roc(root, frame, earlier) {
    const curveOf = ({scores, curve}, look) => ({...scores, curve, ...look});
    const before = earlier && curveOf(earlier.frame, {name: earlier.title, colour: "var(--neutral)", dashed: true});
    drawRoc(root, [before, curveOf(frame, {name: "SLAN", colour: "var(--accent)"})].filter(Boolean));
}

function residualPanel({frame, frames, earlier, panel}, k, nBins) {
    const [own, before] = [frame.histograms[k], earlier?.frame.histograms[k]],
        both = [own, before].filter(Boolean);
    const rho = Number.isFinite(frame.rho[k]) ? frame.rho[k] : null;
    const {axis, top} = frames.hold(
        `${k} ${nBins}`,
        held => suits(held, both),
        () => {
            const axis = logAxis(both, nBins);
            return {axis, top: 1.25 * tallest(both.map(one => logBins(one, axis)))};
        },
    );
    return panel(k, {
        bins: logBins(own, axis),
        top,
        earlier: before && {title: earlier.title, bins: logBins(before, axis), threshold: earlier.frame.rho[k]},
        threshold: rho,
        above: {known: frame.above.known[k], unknown: frame.above.unknown[k]},
        valueAt: rho && (wanted => read("vote").tauFor(k, wanted)),
    });
}

function oneLabel(context) {
    const [k] = context.data.labels,
        panel = residualPanel(context, k, 56);
    panel.x = {title: `Residual rₖ for ${shortened(context.frames.data.shared.labels[k], 40)} (log scale)`};
    return largeHistogram(context.canvas, panel, "votes unknown", `ρₖ = ${panel.threshold?.toPrecision(3)}`);
}

function grid(root, {labels}) {
    const room = (root.clientWidth * 15) / parseFloat(getComputedStyle(root).fontSize);
    const nColumns = Math.max(1, Math.min(Math.floor(room / PANEL.width), Math.ceil(Math.sqrt(labels.length))));
    return {nColumns, nRows: Math.ceil(labels.length / nColumns)};
}

function allLabels(context) {
    const {root, canvas, frames, data} = context,
        {nColumns, nRows} = grid(root, data);
    const panels = data.labels.map(k => residualPanel(context, k, 28));
    const key = keyOf(panels[0], {left: 22, right: canvas.width, top: 14}, "threshold ρₖ");
    const [width, height] = [(canvas.width - 16) / nColumns, (canvas.height - 20 - key.bottom) / nRows];
    const drawn = panels.map((panel, place) => {
        const [left, top] = [22 + width * (place % nColumns), key.bottom + height * Math.floor(place / nColumns)];
        const middle = left + width / 2 - 8;
        panel.box = {left, right: left + width - 16, top: top + 42, bottom: top + height - 22};
        panel.x = {title: place + nColumns >= panels.length && "Residual rₖ (log scale)"};
        panel.y = {title: place % nColumns === 0 && "Share", isBare: true};
        return [
            histogram(panel),
            text(middle, top + 18, "middle", bold(null, shortened(frames.data.shared.labels[panel.id], 26))),
            text(middle, top + 35, "middle", "above ρₖ: ", sharesAbove(panel, false)),
        ];
    });
    return [key.entries, drawn];
}

function votes({canvas, frame, frames, earlier, panel}) {
    const highest = frame.votes.known.length - 1,
        every = Math.ceil((30 * highest) / canvas.width);
    const [bins, before] = [frame, earlier?.frame].map(one => one && countBins(one.votes));
    const peak = tallest([bins, before].filter(Boolean));
    const flagged = counts => sum(counts.slice(frame.needed));
    return largeHistogram(
        canvas,
        panel("votes", {
            bins,
            top: frames.hold(
                "votes",
                top => top >= peak,
                () => Math.min(1.02, 1.5 * peak),
            ),
            earlier: before && {title: earlier.title, bins: before},
            threshold: frame.needed - 0.5,
            above: {known: flagged(frame.votes.known), unknown: flagged(frame.votes.unknown)},
            x: {title: "Labels that vote unknown", ticks: range(0, highest + 1).filter(count => count % every === 0)},
        }),
        "flagged",
        `${frame.needed} needed`,
    );
}
