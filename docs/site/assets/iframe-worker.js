// The search runs in a web worker, which browsers refuse to a page opened from a file. There it runs in a hidden frame.
// The theme recognises this file by its name, and would otherwise load such a script from another host.
if (location.protocol === "file:") {
  window.Worker = class extends EventTarget {
    constructor(url) {
      super();
      const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), { hidden: true }));
      this.scope = frame.contentWindow;
      this.scope.postMessage = (data) => this.dispatchEvent(new MessageEvent("message", { data }));
      const script = Object.assign(this.scope.document.createElement("script"), { src: url });
      this.loaded = new Promise((resolve) => (script.onload = resolve));
      this.scope.document.head.appendChild(script);
    }

    postMessage(data) {
      this.loaded.then(() => this.scope.dispatchEvent(new MessageEvent("message", { data })));
    }
  };
}
