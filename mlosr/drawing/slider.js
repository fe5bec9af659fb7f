// A slider whose value is shared while it is dragged, and goes to the server when it is let go.
import {read, share} from "./shared.js";
import {asPercent, html} from "./svg.js";
import {followRange} from "./touch.js";

export default function ({root, data, send}) {
    const {name, title, meaning, min, max, step} = data;
    if (!root.firstChild) {
        root.append(
            html(
                "label",
                {class: "slider", title: meaning},
                html("span", {}, title),
                html("output"),
                html("input", {type: "range", min, max, step, "aria-label": title, "aria-description": meaning}),
            ),
        );
    }
    const input = root.querySelector("input");
    const show = value => {
        const words = data.isShare ? asPercent(value) : value.toFixed(Math.max(2, `${value}`.length - 2));
        input.value = value;
        input.setAttribute("aria-valuetext", words);
        root.querySelector("output").textContent = words;
        share(name, value);
    };
    const move = value => {
        root.isHeld = true;
        show(value);
    };
    const release = () => {
        root.isHeld = false;
        root.turn = Date.now();
        send("released", {value: read(name), turn: root.turn});
    };
    followRange(input, move, release);
    // A drag that ends where it began fires no change.
    root.onpointerup = () => {
        root.isHeld = false;
    };
    share(`${name} slider`, {move, release});
    // The server's reply to an earlier drag must not move the slider back.
    if (!root.isHeld && (root.turn ?? data.turn) === data.turn) show(data.value);
}
