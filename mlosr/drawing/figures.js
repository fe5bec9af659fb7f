// Keeps the figures that Streamlit has written in step with a drag. They are formatted as in shell/text.py.
// Changes an element's text in place, because Streamlit still holds its text node.
export function rewrite(element, words) {
    const node = element && document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode();
    if (node && node.nodeValue !== words) node.nodeValue = words;
}
