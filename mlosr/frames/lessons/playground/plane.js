// The plane: the rejected region, the rows, LSMM's ellipses, and the test row tied to what rebuilds it.
import {axes, clamp, line, range, svg} from "../../../drawing/svg.js";
import {BRUSH_RADIUS} from "./brush.js";
import {KNOWN, marks, testMark} from "./labels.js";

export function plane({box, x, y}, {data, rows, hand, brush, parts, vote}) {
    const unit = x(1) - x(0),
        radius = 0.56 * unit,
        reach = BRUSH_RADIUS * unit,
        side = box.right - box.left;
    const [handX, handY] = [x(hand[0]), y(hand[1])],
        ellipses = data.ellipses ?? [];
    const viewBox = [box.left, box.top, side, side];
    const fitted = {class: `${rows}` === `${data.rows}` ? "fitted" : "fitted outdated"};
    return [
        axes(box, {title: "x"}, {title: "y"}),
        svg(
            "svg",
            {x: box.left, y: box.top, width: side, height: side, viewBox},
            svg(
                "g",
                fitted,
                vote && region(vote, data.size, x, y),
                ellipses.map(one => ellipse(one, x, y)),
            ),
            marks(
                rows.map(row => [x(row[0]), y(row[1]), row[2]]),
                radius,
            ),
            svg(
                "g",
                fitted,
                parts?.map(({row, weight}) => [
                    svg("line", {
                        class: weight < 0 ? "tie negative" : "tie",
                        x1: handX,
                        y1: handY,
                        x2: x(row[0]),
                        y2: y(row[1]),
                        "stroke-width": 1.5 + 2.5 * Math.min(1, Math.abs(weight)),
                    }),
                    svg("circle", {class: "part", cx: x(row[0]), cy: y(row[1]), r: radius + 3}),
                ]),
            ),
            brush && svg("circle", {class: "lasso", cx: x(brush[0]), cy: y(brush[1]), r: reach}),
        ),
        testMark(handX, handY, 1.5 * unit),
    ];
}

// Marching squares. A place is inside exactly if it is flagged, and the border between two is interpolated.
function region(vote, size, x, y) {
    const steps = range(-1, size + 1),
        within = step => clamp(step, 0, size - 1);
    const nodes = steps.map(i =>
        steps.map(j => {
            const {score, isFlagged} = vote([within(i), within(j)]);
            return {x: x(i), y: y(j), level: clamp(Math.log(score), -9, 9), isFlagged};
        }),
    );
    const path = points =>
        line(
            points.map(point => point.x),
            points.map(point => point.y),
        );
    let [area, border] = ["", ""];
    for (let i = 0; i <= size; i++) {
        for (let j = 0; j <= size; j++) {
            const corners = [nodes[i][j], nodes[i + 1][j], nodes[i + 1][j + 1], nodes[i][j + 1]];
            const outline = corners.flatMap((from, place) => {
                const to = corners[(place + 1) % 4],
                    kept = from.isFlagged ? [from] : [];
                if (from.isFlagged === to.isFlagged) return kept;
                const share = from.level / (from.level - to.level);
                const between = axis => from[axis] + share * (to[axis] - from[axis]);
                return [...kept, {x: between("x"), y: between("y"), isExit: from.isFlagged}];
            });
            if (outline.length) area += `${path(outline)}z`;
            outline.forEach((point, place) => {
                if (point.isExit) border += path([point, outline[(place + 1) % outline.length]]);
            });
        }
    }
    return [svg("path", {class: "rejected", d: area}), svg("path", {class: "border", d: border})];
}

function ellipse({label, centre, radii, degrees}, x, y) {
    const [cx, cy, unit] = [x(centre[0]), y(centre[1]), x(1) - x(0)];
    return svg("ellipse", {
        class: "margin",
        cx,
        cy,
        rx: radii[0] * unit,
        ry: radii[1] * unit,
        stroke: KNOWN[label].colour,
        transform: `rotate(${-degrees} ${cx} ${cy})`,
    });
}
