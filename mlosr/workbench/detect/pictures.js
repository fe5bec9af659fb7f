// The Detect page's pictures, of the detectors as verdict.js scores them.
import {percent} from "../../drawing/formats.js";
import {drawRoc} from "../../drawing/roc.js";
import {read, watch} from "../../drawing/shared.js";
import {picture, shortened, svg, text} from "../../drawing/svg.js";

export default function ({root, data}) {
    root.classList.add("tall");
    watch(root, ["detectors"], () => {
        if (!read("detectors")) return;
        const {detectors, groups, rate} = read("detectors");
        if (data.view === "roc") drawRoc(root, detectors);
        else drawCaught(root, detectors, groups, rate);
    });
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
