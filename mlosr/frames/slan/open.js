// Opens SLAN's frames. Those along τ, the slider named `data.tau`, are counted here from the run's votes.
// With `data.row`, the sentence is about one test row.
import {filled} from "../../drawing/sentence.js";
import {share} from "../../drawing/shared.js";
import open from "../open.js";
import {Vote} from "./vote.js";

export default function ({root, data}) {
    const vote = new Vote(data.vote, data.shared);
    share("vote", vote);
    open({root, data}, values => {
        if (Object.keys(values).some(name => name !== data.tau && values[name] !== data.values[name])) return null;
        const frame = {...data.frame, ...vote.at(values[data.tau])};
        return data.row ? {...frame, answer: rowAnswer(data.row, vote, frame)} : frame;
    });
}

function rowAnswer({position, k, template}, vote, {rho, needed, answer}) {
    const says = vote.residualsOf(position).map((residual, label) => residual > rho[label]);
    const count = says.filter(Boolean).length;
    return filled(template, {
        vote: says[k] ? "unknown" : "known",
        count,
        verdict: answer,
        outcome: count >= needed ? "flagged" : "passed",
    });
}
