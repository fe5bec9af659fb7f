// Counts the votes for the page's drawings, and keeps its verdict and table in step with τ. It draws nothing.
import {rewriteScores, rewriteVerdict} from "../scores.js";
import {read, share, watch} from "../shared.js";
import {Vote} from "./vote.js";

export default function ({root, data}) {
    const vote = new Vote(data.vote);
    share("vote", vote);
    watch(root, ["slan.tau"], () => {
        if (!data.followsTau) return;
        const {scores, chance} = vote.at(read("slan.tau") ?? vote.tau);
        const lines = document.querySelectorAll(".st-key-table_recognition tbody tr");
        rewriteScores(data.columns, scores, place => lines[place]?.children[1]);
        rewriteScores(data.columns, chance, place => lines[place]?.children[3]);
        rewriteVerdict(scores, data.qualities, scores.flagged ? "" : data.ifNoneFlagged);
    });
}
