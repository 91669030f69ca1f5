/* `record --view`: a viewer in a process of its own, so that it cannot disturb the writer or the command's tree. */
#ifndef ZONELINE_CLI_LIVE_VIEW_H
#define ZONELINE_CLI_LIVE_VIEW_H

/* Call it before the recorder starts threads or children. Returns false after a complaint. */
bool live_view_prepare(void);
/* These two do nothing unless it was prepared. */
void live_view_show(const char *path);
/* If a trace is being shown, it first waits for Ctrl-C. */
void live_view_end(void);

#endif
