// Draws the report's map in place of the line that stands there without scripts. A click goes to a group's rows.
import {share} from "../../drawing/shared.js";
import draw from "../map.js";

const {map, cards} = JSON.parse(document.getElementById("map-data").textContent);
const root = document.getElementById("map");
root.replaceChildren();
root.classList.add("drawn");
share("deck", new Map(cards.map(card => [card.row, card])));
draw({
    root,
    data: map,
    send(event, number) {
        if (event === "group") document.getElementById(`group-${number}`).scrollIntoView();
    },
});
