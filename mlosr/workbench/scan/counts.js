// The sentence of `Findings.flag_counts`, which follows the slider.
import {read, watch} from "../../drawing/shared.js";
import {html, unpack} from "../../drawing/svg.js";

const RATE = "detect.false_alarms";

const whole = number => number.toLocaleString("en", {maximumFractionDigits: 0, roundingMode: "halfEven"});
const sum = numbers => numbers.reduce((total, number) => total + number, 0);

export default function ({root, data}) {
    const pValues = unpack(data.pValues),
        nRows = sum(data.counts);
    watch(root, [RATE], () => {
        const rate = read(RATE) ?? data.rate;
        const nFlagged = sum(data.counts.filter((_, place) => pValues[place] <= rate));
        root.replaceChildren(
            html("b", {class: "unknown"}, `${whole(nFlagged)} of ${whole(nRows)} rows flagged`),
            `, about ${whole(rate * nRows)} expected by chance`,
        );
    });
}
