package markdown

// classify finds the registry, the bookkeeping lines and the entries.
func classify(lines []Line) {
	var registryLevel uint8
	inFreeZone, where := false, inHeader
	for i := range lines {
		line := &lines[i]
		if line.Kind == Heading && (registryLevel == 0 || line.Level <= registryLevel) {
			registryLevel = 0
			if isRegistryTitle(line.Title()) || registersHost(lines[i+1:], inFreeZone) {
				registryLevel = line.Level
			}
			if line.Level <= CategoryLevel {
				inFreeZone = isFreeZoneTitle(line.Title())
			}
		}
		line.InRegistry = registryLevel > 0
		if line.Level >= CategoryLevel {
			where = inBody
		}
		if line.Key == "" || line.Kind == FrontMatter {
			continue
		}
		if line.InRegistry && !line.InCode {
			line.Bookkeeping = bookkeepingOf(line.Key, inRegistry)
		} else if !line.InCode {
			line.Bookkeeping = bookkeepingOf(line.Key, where)
		}
		if line.Bookkeeping != None && (line.Kind == Paragraph || line.Kind == Quote) {
			line.Continues = false
			if i+1 < len(lines) {
				lines[i+1].Continues = false
			}
		}
		line.Entry = line.Kind == Item && !line.Continues && line.Bookkeeping == None && stripMarkers(line.Key) != "" &&
			(!line.InRegistry || InProtocolForm(lines[i:]))
		if line.Entry {
			where = inBody
		}
	}
}

// registersHost reports whether the lines after a heading are a host's registration. Relic's template ends with the
// Free Zone and not the registry, so that is where an appended one lands. Elsewhere, a project may have a platform too.
func registersHost(lines []Line, inFreeZone bool) bool {
	for i, line := range lines {
		if line.Kind == Blank {
			continue
		}
		label, _, isField := cutField(line.Key)
		if line.Kind != Item || !isField || InProtocolForm(lines[i:]) {
			return false
		}
		if field := lookUp(label, hostLabels); field == firstConnectedField || field == platformField && inFreeZone {
			return true
		}
	}
	return false
}
