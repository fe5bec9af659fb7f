// The test rows on a map, each marked by its outcome at the slider's place.
import {drawMap} from "../../drawing/point_map.js";
import {watch} from "../../drawing/shared.js";
import {svg, unpack} from "../../drawing/svg.js";
import {CELLS, cellOf, levelOf} from "./outcomes.js";

const LOOKS = Object.values(CELLS).map(({name, role, isFlagged}) => ({
    name,
    colour: `var(--${role})`,
    shape: isFlagged ? "diamond" : "dot",
    isOpen: !isFlagged,
}));
const GROUPS = [...LOOKS.map(look => ({...look, name: null, opacity: 0.15, isFaded: true})), ...LOOKS];

export default function ({root, data, send}) {
    const [flaggedFrom, lassoed] = [unpack(data.flaggedFrom), data.lassoed && new Set(data.lassoed)];
    const regionFlaggedFrom = data.region && unpack(data.region.flaggedFrom);
    root.classList.add("tall");
    watch(root, [data.slider], () => {
        const level = levelOf(data);
        const group = data.rows.map((row, place) => {
            const cell = cellOf(data.isUnknown[place], flaggedFrom[place] <= level);
            const isListed = lassoed ? lassoed.has(row) : [cell, "all"].includes(data.cell);
            return Object.keys(CELLS).indexOf(cell) + (isListed ? LOOKS.length : 0);
        });
        drawMap(root, {
            ...data,
            group,
            groups: GROUPS,
            description: "A map of the test rows",
            under: data.region && ((x, y) => shading(data.region, regionFlaggedFrom, level, x, y)),
            onChoose: row => send("chosen", row),
            onLasso: rows => send("lassoed", rows),
        });
    });
}

function shading(grid, flaggedFrom, level, x, y) {
    const [width, height] = [x(grid.x[1]) - x(grid.x[0]), y(grid.y[0]) - y(grid.y[1])];
    const squares = grid.y.flatMap((up, line) =>
        grid.x
            .filter((_, column) => flaggedFrom[line * grid.x.length + column] <= level)
            .map(across => `M${x(across) - width / 2},${y(up) - height / 2}h${width}v${height}h${-width}z`),
    );
    return svg("path", {class: "region", d: squares.join(""), fill: "var(--threshold)", opacity: 0.2});
}
