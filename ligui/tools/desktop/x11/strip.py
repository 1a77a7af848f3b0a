"""A picture at the top of the screen that stays above all and takes neither focus nor clicks."""

import io
import struct
from typing import Any

from PIL.Image import Image
from xcffib import shape, xproto

from ligui.core.geometry import Box
from ligui.tools.desktop.x11.server import Server

_ROWS_A_REQUEST = 8


class Strip:
    def __init__(self, server: Server) -> None:
        self._server = server
        self.window = server.new_window(Box(0, 0, 1, 1))
        self.box: Box | None = None
        server.shape.Rectangles(shape.SO.Set, shape.SK.Input, xproto.ClipOrdering.Unsorted, self.window, 0, 0, 0, [])
        server.listen(xproto.ConfigureNotifyEvent, self._stay_on_top)
        server.listen(xproto.MapNotifyEvent, self._stay_on_top)

    def show(self, image: Image | None, monitor: Box) -> None:
        core = self._server.core
        if image is None:
            self.box = None
            core.UnmapWindow(self.window)
        else:
            self.box = Box.of_size(monitor.left + max(0, monitor.width - image.width) // 2, monitor.top, *image.size)
            self._set_background(image)
            place = xproto.ConfigWindow
            what = place.X | place.Y | place.Width | place.Height | place.StackMode
            core.ConfigureWindow(self.window, what, [*self.box[:2], *image.size, xproto.StackMode.Above])
            core.MapWindow(self.window)
            core.ClearArea(False, self.window, 0, 0, 0, 0)
        self._server.sync()

    def _set_background(self, image: Image) -> None:
        """The server repaints a background by itself, however busy we are."""
        server, core, depth = self._server, self._server.core, self._server.screen.root_depth
        pixmap, context = server.generate_id(), server.generate_id()
        core.CreatePixmap(depth, pixmap, server.root, *image.size)
        core.CreateGC(context, pixmap, 0, [])
        for top in range(0, image.height, _ROWS_A_REQUEST):
            rows = image.crop((0, top, image.width, min(image.height, top + _ROWS_A_REQUEST))).convert("RGB")
            header = struct.pack(
                "=xB2xIIHHhhxB2x", xproto.ImageFormat.ZPixmap, pixmap, context, *rows.size, 0, top, depth
            )
            core.send_request(72, io.BytesIO(header + rows.tobytes("raw", "BGRX")))  # PutImage
        core.ChangeWindowAttributes(self.window, xproto.CW.BackPixmap, [pixmap])
        core.FreeGC(context)
        core.FreePixmap(pixmap)

    def _stay_on_top(self, event: Any) -> None:
        # Two strips that each answered the other's rise would never stop.
        restacked_popup = isinstance(event, xproto.ConfigureNotifyEvent) and event.override_redirect
        if self.box and event.window != self.window and not restacked_popup:
            self._server.core.ConfigureWindow(self.window, xproto.ConfigWindow.StackMode, [xproto.StackMode.Above])
