package devtools

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
	"github.com/tabrail/tabrail/services/internal/lookpath"
)

func unless(reason string) ops.Capability {
	return ops.Capability{Available: reason == "", Reason: reason}
}

// The desktop may be slow to answer, and must not use up the call's time.
const desktopPatience = 10 * time.Second

func desktop(ctx context.Context, s *subject) ops.Capability {
	ctx, cancel := context.WithTimeout(ctx, desktopPatience)
	defer cancel()
	state, err := ask(ctx, s, ops.DesktopStatus, ops.None{})
	if err != nil {
		return unless("desktop-status has failed: " + fault.From(err).Cause)
	} else if !state.Available {
		return ops.Capability{Reason: strings.Join(state.Missing, "; ")}
	}
	return unless("")
}

func mediaAnalysis(ctx context.Context, s *subject) ops.Capability {
	config, err := configs.Load(s.host.Home)
	if err != nil {
		return unless(err.Error())
	}
	if ffmpeg, ffprobe := lookpath.MediaTools(config, bus.CallerOf(ctx).Env["PATH"]); ffmpeg == "" || ffprobe == "" {
		return unless("AVIF and MP4 need ffmpeg and ffprobe, on the PATH or named in inspiredesign.mediaAnalysis of the config")
	}
	return unless("")
}

func video(ctx context.Context) ops.Capability {
	if _, err := lookpath.FFmpeg(bus.CallerOf(ctx).Env["PATH"]); err != nil {
		return unless(err.Error())
	}
	return unless("")
}

func sessionCapabilities(ctx context.Context, survey ops.SurveyOut) map[string]ops.Capability {
	can := map[string]ops.Capability{"screencast": unless(""), "video": video(ctx), "audio": unless("only the extension captures a tab's sound")}
	if survey.Session.Mode == ops.Extension {
		can["audio"] = unless("")
	}
	for name := range can {
		if survey.Remote {
			can[name] = unless("a session on a worker cannot be recorded")
		}
	}
	for _, name := range []string{"console", "network", "mocks", "emulation"} {
		can[name] = unless("")
	}
	return can
}

func capabilities(ctx context.Context, s *subject, in ops.CapabilitiesIn) (out ops.CapabilitiesOut, err error) {
	host := &out.Host
	host.DesktopObservation, host.BrowserReplay, host.BrowserScopedComputerUse = desktop(ctx, s), unless(""), unless("")
	host.Video, host.MediaAnalysis = video(ctx), mediaAnalysis(ctx, s)
	for _, spec := range ops.All() {
		if !slices.Contains(host.FirstClassSurfaces, spec.Group) {
			host.FirstClassSurfaces = append(host.FirstClassSurfaces, spec.Group)
		}
	}
	out.Brief = "the host's capabilities"
	out.Lines = capabilityLines("host", map[string]ops.Capability{
		"desktop observation": host.DesktopObservation, "replay": host.BrowserReplay, "pointer": host.BrowserScopedComputerUse, "video": host.Video,
		"media analysis": host.MediaAnalysis,
	})
	survey, err := ask(ctx, s, ops.Survey, in.Tab)
	if fault.Is(err, fault.InvalidSession) {
		return out, nil
	} else if err != nil {
		return out, err
	}
	out.Session = &ops.SessionCapabilities{SessionID: s.name, Capabilities: sessionCapabilities(ctx, survey)}
	if survey.Chosen != nil {
		out.Session.TargetID = survey.Chosen.TargetID
		if plan, err := ask(ctx, s, ops.InspectorPlan, ops.PlanIn(in)); err == nil { // a page that cannot be looked at has none
			out.Session.ChallengePlan = &plan
		}
	}
	out.Lines = append(out.Lines, capabilityLines(survey.Session.Describe(), out.Session.Capabilities)...)
	return out, nil
}

func capabilityLines(who string, can map[string]ops.Capability) []string {
	var available, lacking []string
	for _, name := range slices.Sorted(maps.Keys(can)) {
		if can[name].Available {
			available = append(available, name)
		} else {
			lacking = append(lacking, fmt.Sprintf("  no %s: %s", name, can[name].Reason))
		}
	}
	return append([]string{who + ": " + strings.Join(available, ", ")}, lacking...)
}
