// Some of the photographs that the vote catches, misses and wrongly flags. Pointing at one shows its card.
import {cardParts, pointAt} from "../../drawing/cards.js";
import {read} from "../../drawing/shared.js";
import {html, range, sum} from "../../drawing/svg.js";
import {follow} from "../store.js";

const SHOWN = 3;
const OUTCOMES = [
    {name: "Caught", role: "unknown", isFlagged: 1},
    {name: "Missed", role: "unknown", isFlagged: 0},
    {name: "Wrongly flagged", role: "known", isFlagged: 1},
];

export default function ({root}) {
    const grid = root.querySelector(".outcomes") ?? root.appendChild(html("div", {class: "outcomes"}));
    // Each picture is decoded once, however often a drag moves it.
    const tiles = new WeakMap();
    const tile = card => {
        if (!card) return html("div");
        const point = event => pointAt(root, event, event.type === "pointerleave" ? null : card.row);
        const name = `${card.title}: ${card.labels.map(([label]) => label).join(", ")}`;
        const attributes = {role: "img", "aria-label": name, onpointermove: point, onpointerleave: point};
        if (!tiles.has(card)) tiles.set(card, html("div", attributes, cardParts(card)[0]));
        return tiles.get(card);
    };
    const draw = (frame, {data: {shared}}) => {
        const parts = OUTCOMES.flatMap(({name, role, isFlagged}) => {
            const count = sum(frame.votes[role].filter((_, votes) => +(votes >= frame.needed) === isFlagged));
            const rows = shared.photographs.filter(
                ({position}, place) =>
                    shared.isUnknown[position] === +(role === "unknown") && frame.flagged[place] === isFlagged,
            );
            return [
                html("p", {}, html("b", {class: role}, name), `: ${count.toLocaleString("en")}`),
                ...range(0, SHOWN).map(place => tile(read("deck")?.get(rows[place]?.row))),
            ];
        });
        grid.replaceChildren(...parts);
    };
    follow(root, "slan", draw, ["deck"]);
}
