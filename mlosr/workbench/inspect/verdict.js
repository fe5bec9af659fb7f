// The answer about the chosen row, which the slider may flag or let pass.
import {drawSentence} from "../../drawing/sentence.js";
import {watch} from "../../drawing/shared.js";
import {unpack} from "../../drawing/svg.js";
import {levelOf} from "./outcomes.js";

export default function ({root, data}) {
    const [flaggedFrom] = unpack(data.flaggedFrom);
    watch(root, [data.slider], () => drawSentence(root, flaggedFrom <= levelOf(data) ? data.ifFlagged : data.ifNot));
}
