package rank

var fitted = Weights{
	WithVectors: Signals{sUnit: 0.7, sPairs: 0.9, sWindow: 2.1, sGroup: 1.6, sAnswer: 1.8, sPrevious: -0.4, sAuthor: 1.8, sPeriod: 2.4, sWhen: 0.9, sSelf: 0.7, sMeaning: 2.3, sWindowMeaning: 2.1},
	WordsAlone:  Signals{sUnit: 1.7, sPairs: 0.9, sWindow: 3.1, sGroup: 1.6, sAnswer: 1.8, sPrevious: -0.4, sAuthor: 1.8, sPeriod: 2.4, sWhen: 0.9, sSelf: 0.7},
}
