// A play button and a slider over the passes of training.
const FRAME_MS = 220;

export class Player {
  constructor(parent, changed) {
    const make = (tag, within, properties) => within.appendChild(Object.assign(document.createElement(tag), properties));
    this.bar = make("div", parent, { className: "player", hidden: true });
    this.button = make("button", this.bar, { className: "button", onclick: () => this.play(!this.timer) });
    this.slider = make("input", this.bar, { type: "range", min: 0, ariaLabel: "Training pass" });
    this.caption = make("output", this.bar, { ariaLive: "off" });
    this.changed = changed;
    this.slider.oninput = () => {
      this.play(false);
      this.goTo(+this.slider.value);
    };
  }

  /** `passes` numbers the frames. Without any, the player is hidden. */
  load(passes) {
    this.passes = passes;
    this.bar.hidden = !passes;
    if (passes) {
      this.slider.max = passes.length - 1;
      this.goTo(0);
    }
    this.play(passes && !matchMedia("(prefers-reduced-motion: reduce)").matches);
  }

  get atEnd() {
    return this.frame === this.passes.length - 1;
  }

  goTo(frame) {
    this.slider.value = this.frame = frame;
    this.caption.textContent = `Pass ${this.passes[frame]} of ${this.passes.at(-1)}`;
    this.changed();
  }

  play(playing) {
    clearInterval(this.timer);
    this.timer = null;
    this.button.textContent = playing ? "Pause" : "Play";
    if (!playing) return;
    if (this.atEnd) this.goTo(0);
    this.timer = setInterval(() => {
      this.goTo(this.frame + 1);
      if (this.atEnd) this.play(false);
    }, FRAME_MS);
  }
}
