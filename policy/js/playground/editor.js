// One box: a YAML editor with line numbers and findings marked on their lines.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

/** @import { Remark } from "./types.js" */

const COLOURS = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--blue)" },
  { tag: [tags.comment, tags.meta], color: "var(--faint)" },
]);

export class Editor {
  /**
   * @param {HTMLElement} parent
   * @param {() => void} onChange
   */
  constructor(parent, onChange) {
    const extensions = [
      lineNumbers(), lintGutter(), history(), yaml(), syntaxHighlighting(COLOURS),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ "aria-labelledby": `${parent.id}-title` }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && onChange()),
    ];
    this.view = new EditorView({ parent, extensions });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  set text(insert) {
    if (insert !== this.text) this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
  }

  /** @param {number} number */
  #line(number) {
    const { doc } = this.view.state;
    return doc.line(Math.min(Math.max(number, 1), doc.lines));
  }

  /** @param {Remark[]} remarks */
  mark(remarks) {
    const marks = remarks.flatMap(({ line, severity, message }) => {
      if (!line) return [];
      const { from, to, text } = this.#line(line);
      return { from: from + Math.max(text.search(/\S/), 0), to, message, severity: severity === "deny" ? /** @type {const} */ ("error") : /** @type {const} */ ("warning") };
    });
    this.view.dispatch(setDiagnostics(this.view.state, marks));
  }

  /** @param {number} number */
  goTo(number) {
    const { from } = this.#line(number);
    this.view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    this.view.focus();
  }
}
