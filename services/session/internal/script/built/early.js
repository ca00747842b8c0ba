// Generated from ../js by "make scripts". DO NOT EDIT.
(()=>{var i="pointermove pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu keydown keypress beforeinput keyup dragover drop".split(" "),r=globalThis;function o(){let e=r.tabrailTap??{listener:t=>t.isTrusted&&r.tabrailTap?.guard?.(t)};r.tabrailTap=e;for(let t of i)addEventListener(t,e.listener,!0);return e}o();})();
