// A further sentence of the frame shown, under the name `data.field`.
import {drawSentence} from "../drawing/sentence.js";
import {follow} from "./store.js";

export default function ({root, data}) {
    root.classList.add("remark");
    follow(root, data.kind, frame => drawSentence(root, frame[data.field] ?? ""));
}
