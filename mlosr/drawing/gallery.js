// Cards in a grid. If `data.action` says what a click does, they are buttons that send their row.
import {cardParts, shadingKey} from "./cards.js";
import {html} from "./svg.js";

export default function ({root, data, send}) {
    const cards = data.cards.map(card =>
        data.action
            ? html(
                  "button",
                  {
                      class: "card",
                      title: data.action,
                      "aria-pressed": card.row === data.chosen,
                      onclick: () => send("chosen", card.row),
                  },
                  cardParts(card),
              )
            : html("div", {class: "card"}, cardParts(card)),
    );
    const kind = ["photo", "text"].find(one => data.cards.some(card => one in card)) ?? "drawn";
    root.replaceChildren(html("div", {class: `gallery of-${kind}`}, cards), ...shadingKey(data.cards));
}
