// The Dash components that app/browser.py declares.
import { complain } from "./toast.mjs";

const { createElement, useEffect, useRef, useState } = React;

function Fold({ children: [summary, content], className, open }) {
  const [seen, setSeen] = useState(open);
  return createElement("details", { className, open, onToggle: () => setSeen(true) }, summary, seen && content);
}

function Drawing({ module, data, className }) {
  const element = useRef();
  useEffect(() => {
    import(`./${module}`).then(({ draw }) => element.current && draw(element.current, data), complain);
  }, [data]);
  return createElement("div", { className, ref: element });
}

const Icon = ({ svg }) => createElement("span", { className: "icon", "aria-hidden": true, dangerouslySetInnerHTML: { __html: svg } });

function plain(node) {
  if (!node?.type) return node;
  const { children, ...props } = node.props;
  return createElement(node.type === "Icon" ? Icon : node.type.toLowerCase(), props, ...[children ?? []].flat().map(plain));
}

const Markup = ({ content }) => createElement(React.Fragment, null, ...content.map(plain));

window.genequilt = { Fold, Drawing, Icon, Markup };
