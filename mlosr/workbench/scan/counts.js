// How many rows the slider flags. It is kept quiet, as the headline says how much is new.
import {read, watch} from "../../drawing/shared.js";
import {sum, unpack} from "../../drawing/svg.js";

const RATE = "detect.false_alarms";

const whole = number => number.toLocaleString("en", {maximumFractionDigits: 0, roundingMode: "halfEven"});

export default function ({root, data}) {
    const pValues = unpack(data.pValues),
        nRows = sum(data.counts);
    watch(root, [RATE], () => {
        const rate = read(RATE) ?? data.rate;
        const nFlagged = sum(data.counts.filter((_, place) => pValues[place] <= rate));
        root.textContent =
            `A flag only asks for a look. This rate flags ${whole(nFlagged)}, ` +
            `and would flag about ${whole(rate * nRows)} by chance.`;
    });
}
