// The same rows under LSMM-SE and LSMM-CL. A row of each group is drawn with its margin, target and imposter.
import {axes, bold, line, linearScale, svg, text} from "../../../drawing/svg.js";
import {divide, framed, key, middle, whole} from "./panels.js";

const PADDING = 0.6;

const stroke = (colour, width) => ({fill: "none", stroke: colour, "stroke-width": width});
const row = hasLabel => (cx, cy) =>
    svg("circle", {
        cx,
        cy,
        r: 4.5,
        ...(hasLabel ? {fill: "var(--accent)"} : {...stroke("var(--neutral)", 2), fill: "var(--paper)"}),
    });
const anchor = (cx, cy) => svg("circle", {cx, cy, r: 7, ...stroke("var(--threshold)", 3)});
const target = (x, y) =>
    svg("rect", {class: "target", x: x - 8, y: y - 8, width: 16, height: 16, ...stroke("currentColor", 2)});
const imposter = (x, y) =>
    svg("path", {
        class: "imposter",
        d: line([x - 7, x + 7], [y - 7, y + 7]) + line([x - 7, x + 7], [y + 7, y - 7]),
        ...stroke("currentColor", 2.5),
    });
const crowded = (cx, cy) => svg("circle", {cx, cy, r: 9, fill: "var(--unknown)", "fill-opacity": 0.4});

export default framed((canvas, data) => {
    const {entries, bottom} = key(
        [
            {name: "has the label", symbol: row(true)},
            {name: "lacks it", symbol: row(false)},
            {name: "row i and its margin", symbol: anchor},
            {name: "its target", symbol: target},
            {name: "its imposter", symbol: imposter},
            {name: "row with its imposter inside", symbol: crowded},
        ],
        whole(canvas),
    );
    const areas = divide({...whole(canvas), top: bottom}, data.panels.length);
    return [entries, areas.map((area, place) => panel(area, data, data.panels[place]))];
});

function panel(area, {points, hasLabel, targets}, {title, groups, border, isCrowded, anchors}) {
    const box = {left: area.left + 22, right: area.right - 6, top: area.top + 42, bottom: area.bottom - 22};
    const [width, height] = [box.right - box.left, box.bottom - box.top].map(room => Math.max(0, room));
    const ends = [0, 1].map(axis => [Math.min, Math.max].map(end => end(...points.map(one => one[axis]))));
    const [across, up] = ends.map(([low, high]) => high - low + 2 * PADDING);
    const unit = Math.min(width / across, height / up);
    const [x, y] = [
        [width, unit],
        [height, -unit],
    ].map(([room, step], axis) => {
        const centre = (ends[axis][0] + ends[axis][1]) / 2;
        return linearScale([centre, centre + 1], [room / 2, room / 2 + step]);
    });
    const at = place => [x(points[place][0]), y(points[place][1])];
    const margin = ({row, radii: [long, short], degrees}) =>
        svg("ellipse", {
            class: "margin",
            rx: unit * long,
            ry: unit * short,
            transform: `translate(${at(row)}) rotate(${-degrees})`,
            ...stroke("var(--threshold)", 3),
            fill: "var(--threshold)",
            "fill-opacity": 0.12,
        });
    return [
        text(middle(box), box.top - 25, "middle", bold(null, title)),
        text(middle(box), box.top - 7, "middle", groups),
        axes(box, {title: "x"}, {title: "y"}),
        // A nested picture cuts off the ellipses that reach beyond it.
        svg(
            "svg",
            {class: "panel", x: box.left, y: box.top, width, height},
            points.map((_, place) => isCrowded?.[place] && crowded(...at(place))),
            targets.map((other, place) =>
                svg("path", {
                    d: `M${at(place)}L${at(other)}`,
                    ...stroke(hasLabel[place] ? "var(--accent)" : "var(--neutral)", 1),
                }),
            ),
            border &&
                svg("path", {
                    d: line(
                        border.map(end => x(end[0])),
                        border.map(end => y(end[1])),
                    ),
                    "stroke-dasharray": "6 4",
                    ...stroke("currentColor", 1),
                }),
            points.map((_, place) => row(hasLabel[place])(...at(place))),
            anchors.map(one => [
                one.radii && margin(one),
                anchor(...at(one.row)),
                target(...at(one.target)),
                imposter(...at(one.imposter)),
            ]),
        ),
    ];
}
