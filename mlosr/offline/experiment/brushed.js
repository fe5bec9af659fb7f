// The rows under the brush of a SLAN histogram. All are counted, and those in the file have their cards.
import drawGallery from "../../drawing/gallery.js";
import {drawSentence} from "../../drawing/sentence.js";
import {read} from "../../drawing/shared.js";
import {html} from "../../drawing/svg.js";
import {follow} from "../../frames/store.js";

const MOST_CARDS = 40;

export default function ({root, data}) {
    const [count, gallery, caption] = [html("div"), html("div", {class: "cards"}), html("p", {class: "faint"})];
    root.replaceChildren(count, gallery, caption);
    const draw = frame => {
        const brush = read("brushed");
        root.parentElement.hidden = !brush;
        if (!brush) return;
        const {first, counts, values, ends, note} = brush.id === "votes" ? votes(frame, data) : residuals(frame, brush);
        const [low, high] = ends ?? brush.range,
            isInside = value => value > (low ?? -Infinity) && value <= (high ?? Infinity);
        const [known, unknown] = ["known", "unknown"].map(role =>
            (counts[role] ?? []).reduce((sum, rows, place) => sum + (isInside(first + place) ? rows : 0), 0),
        );
        const inside = [...values.keys()].filter(one => isInside(values[one])).sort((a, b) => values[b] - values[a]);
        const every = Math.ceil(inside.length / MOST_CARDS),
            shown = inside.filter((_, place) => place % every === 0);
        const cards = shown.map(one => ({...read("deck").get(data.rows[one]), note: note(values[one])}));
        const all = known + unknown;
        drawSentence(count, `**${counted(all, "test row")}**: :blue[${known} known], :orange[${unknown} unknown]`);
        drawGallery({root: gallery, data: {cards}});
        caption.textContent = cards.length < all ? `${cards.length} of them are shown.` : "";
    };
    follow(root, "slan", draw, ["brushed"]);
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// A row's residual is kept as its narrow bin, at whose ends every brush ends too.
function residuals(frame, {id, range}) {
    const {perDecade, first, counts} = frame.histograms[id];
    return {
        first,
        counts,
        values: frame.sample.bins[id],
        ends: range.map(end => end && Math.round(perDecade * Math.log10(end))),
        note: bin => `rₖ ≈ ${(10 ** ((bin - 0.5) / perDecade)).toPrecision(2)}`,
    };
}

function votes(frame, {positions}) {
    const recounted = position =>
        read("vote")
            .residualsOf(position)
            .filter((one, k) => one > frame.rho[k]).length;
    return {
        first: 0,
        counts: frame.votes,
        // The frames along τ are made in the browser from the saved one, whose residuals it has.
        values: frame.sample.votes ?? positions.map(recounted),
        note: count => counted(count, "vote"),
    };
}
