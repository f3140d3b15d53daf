package hub

// The models that ctx is tested with. Their revisions and hashes are fixed
// here, so neither the hub nor a mirror can change what is installed.
const (
	Granite = "ibm-granite/granite-embedding-107m-multilingual"
	MiniLM  = "sentence-transformers/all-MiniLM-L6-v2"
	E5      = "intfloat/e5-small-v2"
)

// IsPinned reports whether name is one of those models.
func IsPinned(name string) bool {
	revision, _ := pinned(name)
	return revision != ""
}

func pinned(name string) (revision string, files []file) {
	switch name {
	case Granite:
		return "d6cffd338414d6a1c1f5decfad5fec62eebc90d5", []file{
			{"1_Pooling/config.json", 191, "7fae3727656cff4a760964a58f1e4b31695c97c75d2e26346df32a87d494bbca"},
			{"config.json", 697, "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf"},
			{"model.safetensors", 214000232, "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283"},
			{"modules.json", 350, "21ddb3037a55ebf4549eb5c1dc44c3f28f10b56ec7f1335c92fd90e5b30d88ac"},
			{"sentence_bert_config.json", 54, "ed20daeb5b882c3e1f116ce7b3d53e6643d11063aa9baaa31f5ae91770cfad8f"},
			{"tokenizer.json", 9081382, "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78"},
			{"tokenizer_config.json", 462, "740c9d63e16f34a7915b4c2be299db105d1fd2e6753f2a981769a353f8902280"},
		}
	case MiniLM:
		return "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", []file{
			{"1_Pooling/config.json", 190, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"},
			{"config.json", 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
			{"config_sentence_transformers.json", 116, "061ca9d39661d6c6d6de5ba27f79a1cd5770ea247f8d46412a68a498dc5ac9f3"},
			{"model.safetensors", 90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
			{"modules.json", 349, "84e40c8e006c9b1d6c122e02cba9b02458120b5fb0c87b746c41e0207cf642cf"},
			{"sentence_bert_config.json", 53, "fc1993fde0a95c24ec6c022539d41cf6e2f7c9721e5415d6fb6897472a9cd4b7"},
			{"tokenizer.json", 466247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"},
			{"tokenizer_config.json", 350, "acb92769e8195aabd29b7b2137a9e6d6e25c476a4f15aa4355c233426c61576b"},
		}
	case E5:
		return "ffb93f3bd4047442299a41ebb6fa998a38507c52", []file{
			{"1_Pooling/config.json", 200, "987f7a67a38fa564c849bb5d277c52ab9088a84368fc0be31a354125aebb12a0"},
			{"config.json", 615, "5dfb0363cd0243be179c03bcaafd1542d0fbb95e8cbcf575fff3e229342adc2f"},
			{"model.safetensors", 133466304, "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1"},
			{"modules.json", 387, "c6e29747481e8b5dd2b58401966aeac910de39092f90cda9a704b1545f902b04"},
			{"sentence_bert_config.json", 57, "948201d8329907aae938fa62f9ceeed53f5694dacc2b87b9f3b78b37ee986529"},
			{"tokenizer.json", 711396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"},
			{"tokenizer_config.json", 314, "ae83fa6ca0333117ff12606020af925d648667ef70d92ff7f27d781ba0ca4544"},
		}
	}
	return "", nil
}
