// Hands the page's maps the cards of their rows. It draws nothing.
import {share} from "./shared.js";

export default function ({data}) {
    const cards = JSON.parse(new TextDecoder().decode(data));
    share("deck", new Map(cards.map(card => [card.row, card])));
}
