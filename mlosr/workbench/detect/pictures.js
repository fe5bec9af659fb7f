// The Detect page at the slider's live false-alarm rate: its verdict, its table, and a picture if it has one.
import {percent} from "../../drawing/formats.js";
import {drawRoc} from "../../drawing/roc.js";
import {chanceScores, flagScores, rankingScores, rewriteScores, rewriteVerdict} from "../../drawing/scores.js";
import {read, watch} from "../../drawing/shared.js";
import {picture, shortened, svg, text, unpack} from "../../drawing/svg.js";

const RATE = "detect.false_alarms";
const CONTESTED = ["detection_rate", "f_unknown", "f_known"];

export default function ({root, data}) {
    const {isUnknown, columns, view} = data;
    const ranked = data.detectors.map(one => ({
        ...one,
        pValues: unpack(one.pValues),
        ...rankingScores(isUnknown, unpack(one.scores)),
    }));
    root.classList.toggle("tall", !!view);
    watch(root, [RATE], () => {
        const rate = read(RATE) ?? data.rate;
        const detectors = ranked.map(one => ({...one, ...flagScores(isUnknown, row => one.pValues[row] <= rate)}));
        rewriteVerdict(detectors[0], data.qualities);
        rewriteTable(columns, detectors, chanceScores(isUnknown, rate));
        if (view === "roc") drawRoc(root, detectors);
        if (view === "labels") drawCaught(root, detectors, data.groups, rate);
    });
}

function rewriteTable(columns, detectors, chance) {
    const lines = document.querySelectorAll(".st-key-table_detectors tbody tr");
    const cell = (line, place) => lines[line]?.children[1 + place];
    for (const [line, scores] of [...detectors, chance].entries())
        rewriteScores(columns, scores, place => cell(line, place));
    for (const name of detectors.length > 1 ? CONTESTED : []) {
        const cells = detectors.map((_, line) => cell(line, columns.indexOf(name))).filter(Boolean);
        const best = Math.max(...cells.map(one => +one.textContent || 0));
        cells.forEach(one => {
            one.dataset.best = +one.textContent === best;
        });
    }
}

function drawCaught(root, detectors, groups, rate) {
    const canvas = picture(root, "The share of each kind of unknown row that each detector catches");
    const [left, across] = [140, (canvas.width - 140) / groups.length],
        isSlanted = across < 150;
    const bottom = canvas.height - (isSlanted ? 130 : 44),
        down = bottom / detectors.length;
    const cell = (detector, line, {rows}, column) => {
        const share = rows.filter(row => detector.pValues[row] <= rate).length / rows.length;
        const [x, y] = [left + column * across, line * down];
        return [
            svg("rect", {
                x,
                y,
                width: 0.97 * across,
                height: down - 2,
                fill: "var(--unknown)",
                "fill-opacity": 0.03 + 0.77 * share,
            }),
            across > 56 && text(x + across / 2, y + down / 2 + 4, "middle", percent(share)),
        ];
    };
    const heading = ({name, rows}, column) =>
        svg(
            "g",
            {transform: `translate(${left + (column + 0.5) * across} ${bottom + 14}) rotate(${isSlanted ? -45 : 0})`},
            text(0, 0, isSlanted ? "end" : "middle", `${shortened(name, 18)} (${rows.length.toLocaleString("en")})`),
        );
    canvas.show(
        detectors.map((detector, line) => [
            text(left - 8, (line + 0.5) * down + 4, "end", shortened(detector.name, 20)),
            groups.map((group, column) => cell(detector, line, group, column)),
        ]),
        groups.map(heading),
        text((left + canvas.width) / 2, canvas.height - 6, "middle", "Unknown rows (how many)"),
    );
}
