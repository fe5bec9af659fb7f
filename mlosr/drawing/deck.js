// Shares the rows' cards (the deck) with the page's maps, which show them on hover. It draws nothing.
import {share} from "./shared.js";

export default function ({data}) {
    const cards = Array.isArray(data) ? data : JSON.parse(new TextDecoder().decode(data));
    share("deck", new Map(cards.map(card => [card.row, card])));
}
