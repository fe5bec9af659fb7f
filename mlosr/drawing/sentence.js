// A page's answer, from the little Markdown that answers use: **bold**, :colour[words] and escapes.
import {html} from "./svg.js";

const CLASSES = {blue: "known", orange: "unknown", gray: "faint"};
const TOKEN = /\\(.)|\*\*|:(blue|orange|gray)\[|./gsu;

// As `filled` in frames/text.py.
export const filled = (template, words) => template.replace(/\{(\w+)\}/g, (_, field) => words[field]);

export function drawSentence(root, markdown) {
    if (root.markdown === markdown) return;
    root.markdown = markdown;
    const open = [html("p", {class: "sentence"})];
    const enter = element => open.push(open.at(-1).appendChild(element));
    for (const [token, escaped, colour] of markdown.matchAll(TOKEN)) {
        const inside = open.at(-1).localName;
        if (token === (inside === "strong" ? "**" : inside === "span" && "]")) open.pop();
        else if (token === "**") enter(html("strong"));
        else if (colour) enter(html("span", {class: CLASSES[colour]}));
        else open.at(-1).append(escaped ?? token);
    }
    open[0].normalize();
    root.replaceChildren(open[0]);
}
