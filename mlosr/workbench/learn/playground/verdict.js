// Opens the Playground's frames, and draws the sentence above the plane. While τ is moved, playground.js counts for it.
import {drawSentence, filled} from "../../../drawing/sentence.js";
import {read} from "../../../drawing/shared.js";
import {follow, fromServer, openFrames} from "../../../frames/store.js";

export default function ({root, data}) {
    openFrames(root, data, fromServer(data));
    const draw = ({answer, template}) => {
        const counts = template && read("learn.tau") !== data.tau && read("playground counts");
        drawSentence(root, counts ? filled(template, counts) : answer);
    };
    follow(root, data.kind, draw, ["playground counts"]);
}
