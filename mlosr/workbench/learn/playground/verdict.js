// The sentence above the plane, with the counts that playground.js makes at τ's live value.
import {drawSentence, filled} from "../../../drawing/sentence.js";
import {read, watch} from "../../../drawing/shared.js";

export default function ({root, data}) {
    watch(root, ["playground counts", "learn.tau"], () => {
        const counts = read("learn.tau") !== data.tau && read("playground counts");
        drawSentence(root, counts ? filled(data.template, counts) : data.frame.answer);
    });
}
