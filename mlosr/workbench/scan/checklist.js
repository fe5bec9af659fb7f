// A page of rows as cards. If `data.ticked` lists rows, each card has a box, which ticks it for `data.label`.
// Streamlit passes on only the last of several quick messages, so each holds every tick that is not yet `heard`.
import {cardParts, shadingKey} from "../../drawing/cards.js";
import {html} from "../../drawing/svg.js";

const SEND_AGAIN_MS = 2000;
let unheard = [],
    lastTurn = 0,
    timer;

export default function ({root, data, send}) {
    const {cards, label, review, page, nPages} = data;
    const sendUnheard = () => unheard.length && send("ticks", unheard);
    unheard = unheard.filter(tick => tick.review === review && tick.turn > data.heard);
    clearTimeout(timer);
    timer = setTimeout(sendUnheard, SEND_AGAIN_MS);

    // Cards that stay keep the focus and the place to which they were scrolled.
    const contents = JSON.stringify([cards, Boolean(data.ticked), page, nPages]);
    if (root.contents !== contents) {
        const kind = ["photo", "text"].find(one => cards.some(card => one in card)) ?? "drawn";
        const turnTo = (words, wanted) => html("button", {onclick: () => send("page", wanted)}, words);
        root.replaceChildren(
            ...shadingKey(cards),
            html(
                "div",
                {class: `gallery of-${kind}`},
                cards.map(card => cardOf(card, data.ticked && card.row < data.nTickable)),
            ),
            html(
                "div",
                {class: "pages"},
                page > 0 && turnTo("Previous rows", page - 1),
                page + 1 < nPages && turnTo("Next rows", page + 1),
            ),
        );
        if (root.firstRow !== cards[0]?.row) root.scrollTop = 0;
        Object.assign(root, {contents, firstRow: cards[0]?.row});
    }
    for (const box of root.querySelectorAll("input")) {
        const row = Number(box.value),
            last = unheard.findLast(tick => tick.row === row && tick.label === label);
        box.checked = last?.isTicked ?? data.ticked.includes(row);
        box.onchange = () => {
            lastTurn = Math.max(lastTurn, data.heard) + 1;
            unheard = [...unheard, {turn: lastTurn, review, row, label, isTicked: box.checked}];
            sendUnheard();
        };
    }
}

function cardOf(card, hasBox) {
    const box = hasBox && html("input", {type: "checkbox", value: card.row});
    return html(hasBox ? "label" : "div", {class: "card"}, cardParts(card), box);
}
