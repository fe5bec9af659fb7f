// Scores the detectors at the slider's live false-alarm rate, for the page's drawings, and draws the best one's verdict.
import {chanceScores, flagScores, rankingScores} from "../../drawing/scores.js";
import {drawSentence} from "../../drawing/sentence.js";
import {read, share, watch} from "../../drawing/shared.js";
import {unpack} from "../../drawing/svg.js";
import {verdict} from "../../frames/verdicts.js";

const RATE = "detect.false_alarms";

export default function ({root, data}) {
    const {isUnknown, groups} = data;
    const ranked = data.detectors.map(one => ({
        ...one,
        pValues: unpack(one.pValues),
        ...rankingScores(isUnknown, unpack(one.scores)),
    }));
    watch(root, [RATE], () => {
        const rate = read(RATE) ?? data.rate;
        const detectors = ranked.map(one => ({...one, ...flagScores(isUnknown, row => one.pValues[row] <= rate)}));
        share("detectors", {detectors, groups, rate, chance: chanceScores(isUnknown, rate)});
        drawSentence(root, rate === data.rate ? data.frame.answer : verdict(data, detectors[0]));
    });
}
