// Opens a page's frames, and draws the sentence of the one shown. With a `table` of frames it needs no server.
import {drawSentence} from "../drawing/sentence.js";
import {follow, fromServer, fromTable, openFrames} from "./store.js";

export default function ({root, data}, derive) {
    openFrames(root, data, data.table ? fromTable(data.table) : fromServer(data), derive);
    follow(root, data.kind, (frame, frames) => {
        drawSentence(root, frame.answer);
        root.classList.toggle("moved", !frames.isOwn(frames.values));
    });
}
