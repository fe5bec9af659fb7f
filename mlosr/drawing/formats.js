// Figures as words, written as in frames/text.py.
export const figure = value => (Number.isFinite(value) ? fixed(value, 3) : "–");

export function percent(share) {
    const whole = fixed(100 * share, 0);
    if (whole === "0" && share > 0) return "under 1%";
    return whole === "100" && share < 1 ? "over 99%" : `${whole}%`;
}

// As in Python, an exact half is rounded to the even digit. Only an odd multiple of 2^-(decimals + 1) is one.
export function fixed(value, decimals) {
    const isHalf = (value * 2 ** (decimals + 1)) % 2 === 1;
    const rounded = isHalf ? (2 * Math.round((value * 10 ** decimals) / 2)) / 10 ** decimals : value;
    return rounded.toFixed(decimals);
}
