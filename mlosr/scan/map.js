// Labelled and new rows, with the topics and leads named (see row_map.py). The flags follow the slider.
// The ticked rows of `data.chosenGroup` are marked, or `data.chosenRow`.
// A click sends "group", or "row" for a row that is in none.
import {boundsOf, drawMap} from "../drawing/point_map.js";
import {read, watch} from "../drawing/shared.js";
import {unpack} from "../drawing/svg.js";

const RATE = "detect.false_alarms";
const [HALO, LABELLED, NEW, FLAGGED] = [0, 1, 2, 3];

export default function ({root, data, send}) {
    const pValues = unpack(data.pValues);
    const chosen = data.groups.find(group => group.number === data.chosenGroup);
    const ticked = new Set(chosen ? data.ticked : []);
    const haloed = [...data.rows.keys()].filter(place => ticked.has(data.rows[place]));
    const withHalos = values => [...values, ...haloed.map(place => values[place])];
    const [left, right, bottom, top] = boundsOf(data.x, data.y);
    const map = {
        description: "Map of the labelled and the new rows",
        x: withHalos(data.x),
        y: withHalos(data.y),
        rows: withHalos(data.rows),
        axes: ["t-SNE 1", "t-SNE 2"],
        // The room at the top is for a name.
        bounds: [left, right, bottom, top + 0.04 * (top - bottom)],
        groups: [
            {name: chosen?.title, colour: "var(--accent)", size: 9, opacity: 0.45},
            {name: "Labelled", colour: "var(--neutral)", size: 2.6, opacity: 0.5},
            {name: "New, not flagged", colour: "var(--known)", size: 2.8},
            {name: "New, flagged", colour: "var(--unknown)", shape: "diamond", size: 3, opacity: 0.95},
        ],
        names: data.groups,
        chosen: data.chosenRow,
        onName: place => send("group", data.groups[place].number),
        onChoose(row) {
            const group = data.groups.find(one => one.rows.includes(row));
            if (group) send("group", group.number);
            else send("row", row);
        },
    };
    watch(root, [RATE], () => {
        const rate = read(RATE) ?? data.rate;
        const role = place => (place >= pValues.length ? LABELLED : pValues[place] <= rate ? FLAGGED : NEW);
        drawMap(root, {...map, group: [...data.rows.map((_, place) => role(place)), ...haloed.map(() => HALO)]});
    });
}
