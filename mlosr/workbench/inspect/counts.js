// The confusion table as four buttons. It follows the slider.
import {watch} from "../../drawing/shared.js";
import {html, unpack} from "../../drawing/svg.js";
import {CELLS, cellOf, levelOf} from "./outcomes.js";

export default function ({root, data, send}) {
    if (!root.firstChild) {
        const button = cell => html("button", {name: cell}, html("b"), html("span"));
        root.append(
            html(
                "div",
                {class: "counts"},
                html("span", {class: "unknown"}, "Unknown rows"),
                ["caught", "missed"].map(button),
                html("span", {class: "known"}, "Known rows"),
                ["false_alarm", "passed"].map(button),
            ),
        );
    }
    const flaggedFrom = unpack(data.flaggedFrom);
    watch(root, [data.slider], () => {
        const level = levelOf(data);
        const cells = data.isUnknown.map((isUnknown, place) => cellOf(isUnknown, flaggedFrom[place] <= level));
        for (const button of root.querySelectorAll("button")) {
            const count = cells.filter(cell => cell === button.name).length;
            button.firstChild.textContent = count.toLocaleString("en");
            const {name, plural = name} = CELLS[button.name];
            button.lastChild.textContent = count === 1 ? name : plural;
            button.disabled = !count;
            button.setAttribute("aria-pressed", button.name === data.cell);
            button.onclick = () => send("chosen", button.name);
        }
    });
}
